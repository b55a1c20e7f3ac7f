"""What the report needs of the rows, as bounded plain data. No value of an unused column gets in."""
