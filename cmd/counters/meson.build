commands += {'counters': files('counters.c', 'prometheus.c')}
