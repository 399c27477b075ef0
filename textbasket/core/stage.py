from textbasket.stages.stage import Stage, stage

__all__ = ["Stage", "stage"]
