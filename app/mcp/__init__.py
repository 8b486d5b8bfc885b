"""`wellworn mcp`: teaching and validated workflows, as tools for any agent."""
