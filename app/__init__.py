"""Record a browser task once; replay it with checks and no model."""
