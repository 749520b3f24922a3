"""The lab that runs in a browser alone: JupyterLite, with a Python that holds the course."""
