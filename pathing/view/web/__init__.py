"""From a drawing to a web page, with WebGL."""
