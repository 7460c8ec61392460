"""What changes from step to step. Both functions take the number of steps already done."""

from tfbidaf.config.schema import OptimizerConfig


def learning_rate(config: OptimizerConfig, step: int, total_steps: int) -> float:
    rate = config.learning_rate * min(1, (step + 1) / max(config.warmup_steps, 1))
    if config.halve_every:
        rate *= 0.5 ** (step // config.halve_every)
    if config.linear_decay:
        rate *= min(1, (total_steps - step) / (config.linear_decay * total_steps))
    return rate


def average_decay(config: OptimizerConfig, step: int) -> float:
    """Starts low, so that the random first weights soon leave the average."""
    return min(config.ema_decay, (1 + step) / (10 + step))
