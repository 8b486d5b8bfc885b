"""Joins the agent to the recorder, the compiler and the engine. A replay that holds imports none of it."""
