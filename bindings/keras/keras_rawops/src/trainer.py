"""`fit`, `evaluate` and `predict`."""

from keras.src.trainers.trainer import BaseTrainer

Trainer = BaseTrainer
