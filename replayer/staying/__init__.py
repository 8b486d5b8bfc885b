"""A row of a batch goes on in the application that the last row left open, in place of loading it again."""
