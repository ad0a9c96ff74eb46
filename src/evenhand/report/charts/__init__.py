"""Every chart, once, as a function from rows to a Vega-Lite specification."""
