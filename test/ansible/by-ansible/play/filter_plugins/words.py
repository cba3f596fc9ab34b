class FilterModule:
    def filters(self):
        return {"shout": lambda text, end="!": text.upper() + end, "halves": lambda number: {"half": number / 2}}
