"""A stream of sentences through `do`, on real applications that change, with no person."""
