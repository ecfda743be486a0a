force: true
work-group-size: 64
