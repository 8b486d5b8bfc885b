"""Traces, workflows and results, and the small languages inside them."""
