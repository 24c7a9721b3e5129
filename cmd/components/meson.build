commands += {
  'components': files('components.c', 'listing.c'),
  'users': files('users.c', 'listing.c'),
}
