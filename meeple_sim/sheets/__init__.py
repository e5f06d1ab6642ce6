"""Spreadsheets in and out: workbooks, and CSV files as people save them."""
