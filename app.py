"""`streamlit run app.py` starts Steadyline from a checkout."""

import streamlit as st

from steadyline.ui.server import options, shell

app = st.App(shell(), **options())
