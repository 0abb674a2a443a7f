"""Where names are defined and used, across the files of a snapshot."""
