commands += {'snapshot': files('snapshot.c'), 'diff': files('diff.c')}
