"""The formats that hold documents."""
