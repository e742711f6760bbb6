"""CSV, XLSX and data frames, in and out."""
