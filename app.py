"""`streamlit run app.py` starts Steadyline from a checkout."""

import streamlit as st

from steadyline.errors import SteadylineError
from steadyline.ui.server import options, shell

try:
    settings = options()
except SteadylineError as refusal:
    raise SystemExit(str(refusal)) from None

app = st.App(shell(), **settings)
