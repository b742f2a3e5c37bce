"""Binomial: successes over trials."""

from fastmle.reference._sample import Estimates, Known, Sample, require


def estimate(sample: Sample, method: str, known: Known) -> Estimates:
    if "trials" not in known:
        raise ValueError("trials must be known")
    sample.require_counts()
    trials = known["trials"]
    if trials.ndim > len(sample.shape):
        each = sample.beside(trials)
        counted = True if sample.weights is None else sample.weights > 0
        require(~((sample.x > each.x) & counted), "at most trials")
        trials = each.mean()
    else:
        require((sample.max() if trials.ndim else sample.x.max()) <= trials, "at most trials")
    return trials, sample.mean() / trials
