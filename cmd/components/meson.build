commands += {
  'components': files('components.c', 'unreadable.c'),
  'users': files('users.c', 'unreadable.c'),
}
