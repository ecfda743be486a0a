work-group-size: 128
