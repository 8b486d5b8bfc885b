"""How often one recording gives a working workflow, on applications that wellworn was not built against."""
