"""The readers behind `--engine`. Only the modules that run a PyTorch network import PyTorch."""
