commands += {
  'check': files('check.c', 'check-output.c'),
  'predict': files('predict.c'),
  'topology': files('topology.c'),
}
