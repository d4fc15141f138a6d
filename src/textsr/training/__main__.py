"""The process behind `textsr lightning`, each job of `textsr train`, and each further rank of either."""

from textsr.lazy import lasting_imports

if __name__ == "__main__":
    with lasting_imports():
        from textsr.training.lightning import main
    main()
