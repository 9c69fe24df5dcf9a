FIELDS = {"host": lambda result: result.host}
