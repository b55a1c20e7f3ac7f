"""Each chart, drawn once as plain SVG for the page, Jupyter and files."""
