version: 1
faults: []
