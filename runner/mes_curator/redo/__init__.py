"""Works off Senzing's redo queue: a request is kept until the engine has accepted it.

Every message reaches the engine at least once. After a crash, the last block reaches it twice.
"""
