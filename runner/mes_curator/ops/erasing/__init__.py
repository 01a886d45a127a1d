"""`curator erase`, in the copy. macros/tools/erase says where a name can be."""
