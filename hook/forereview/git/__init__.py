"""Every call to git. Other packages use these functions and build no git command line."""
