"""Each recorded action becomes a step, with its target and its checks."""
