"""One module for each kind of file. Each gives raw cells under our column names."""
