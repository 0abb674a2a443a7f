"""One module for each kind of text that can contain a credential."""
