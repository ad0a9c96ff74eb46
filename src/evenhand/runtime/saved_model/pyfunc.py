from evenhand.pyfunc import _load_pyfunc

__all__ = ["_load_pyfunc"]
