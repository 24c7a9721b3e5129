commands += {'snapshot': files('snapshot.c')}
