"""A callback through which each rank of a DDP run reports what it saw."""

import json
from pathlib import Path

from pytorch_lightning import Callback

from textsr.data.batches import SceneBatch


class Probe(Callback):
    def __init__(self):
        self.seen = {"batches": [], "rates": [], "validated": 0}

    def setup(self, trainer, module, stage):
        """One validation sample, or five: either way the ranks get unequal shares."""
        records = trainer.datamodule.validation
        trainer.datamodule.validation = records[:5] if len(records) > 4 else records[:1]

    def on_train_batch_start(self, trainer, module, batch, index):
        self.seen["batches"].append(batch[0].sum().item())
        if isinstance(batch, SceneBatch) and trainer.global_rank == 1:
            for scene in batch.scenes:
                scene.words.clear()

    def on_train_batch_end(self, trainer, *_):
        self.seen["rates"].append(trainer.optimizers[0].param_groups[0]["lr"])

    def on_validation_batch_start(self, trainer, module, batch, *_):
        self.seen["validated"] += len(batch[0])

    def on_validation_end(self, trainer, module):
        self.seen["weights"] = sum(parameter.sum().item() for parameter in module.parameters())
        self.seen["scores"] = {key: value.item() for key, value in trainer.callback_metrics.items() if "val/" in key}
        Path(trainer.default_root_dir, f"rank{trainer.global_rank}.json").write_text(json.dumps(self.seen))
