"""Makes a workflow: records a person or an agent, compiles the trace, and tries it out."""
