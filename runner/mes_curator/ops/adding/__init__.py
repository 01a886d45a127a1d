"""`curator add`: from MES's catalog to the files of new types."""
