"""The sentences that several questions say."""

from experiments.report.sentences import Sentences

say = Sentences(__package__)
