site_name: textsr
strict: true
use_directory_urls: false # so that the built site opens from the disk
theme: {name: readthedocs, highlightjs: false}
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
nav:
  - Overview: index.md
  - Reading: [usage.md, recipes.md, formats.md]
  - Training: [fine-tuning.md, training.md, library.md, evaluation.md, supplements.md]
  - Reference: [api.md, results.md, model-card.md, architecture.md]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_"]
