commands += {'asyncwatch': files('asyncwatch.c')}
