"""Darts' BlockRNNModel as a soft sensor, at its defaults, with early stopping: PATH CELL UNITS WINDOW.

The model always reads its target's past, which a soft sensor may not, so that channel is zeroed at its input.
"""

import copy
import json
import sys
import time

import numpy as np
import polars as pl
import torch
from darts import TimeSeries
from darts.models import BlockRNNModel
from pytorch_lightning.callbacks import Callback, EarlyStopping

path, cell, units, window = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
table = pl.read_parquet(path)
train, test = int(0.7 * len(table)), int(0.9 * len(table))
values = table.select(pl.exclude("y"), "y").to_numpy()
sd = values[:train].std(0)
scaled = ((values - values[:train].mean(0)) / sd).astype(np.float32)
y = TimeSeries.from_values(scaled[:, -1])
x = TimeSeries.from_values(np.roll(scaled[:, :-1], -1, axis=0))  # one row early, so that the window ends at the target


class Best(Callback):
    loss, seconds, weights = np.inf, 0.0, None

    def setup(self, trainer, module, stage):
        layer = next(each for each in module.modules() if isinstance(each, torch.nn.RNNBase))
        blind = torch.tensor([0.0] + [1.0] * x.width)
        layer.register_forward_pre_hook(lambda _, given: (given[0] * blind, *given[1:]))

    def on_train_start(self, trainer, module):
        self.start = time.perf_counter()

    def on_validation_end(self, trainer, module):
        if not trainer.sanity_checking and (loss := float(trainer.callback_metrics["val_loss"])) < self.loss:
            self.loss, self.seconds = loss, time.perf_counter() - self.start
            self.weights = copy.deepcopy(module.state_dict())


best = Best()
trainer = {"callbacks": [best, EarlyStopping("val_loss", patience=3)], "enable_progress_bar": False}
model = BlockRNNModel(window, 1, model=cell, hidden_dim=units, n_epochs=20, random_state=0, pl_trainer_kwargs=trainer)
model.fit(y[:train], past_covariates=x, val_series=y[train - window : test], val_past_covariates=x)
model.model.load_state_dict(best.weights)
predicted = model.historical_forecasts(y, past_covariates=x, start=test, retrain=False).values()[:, 0]
rmse = float(np.sqrt(np.mean((predicted - scaled[test:, -1]) ** 2)) * sd[-1])
print(json.dumps({"seconds": best.seconds, "rmse": rmse}))
