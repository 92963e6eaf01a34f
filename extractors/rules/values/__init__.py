"""Numbers, periods, ages and dates: how policies word them, and what the words mean."""
