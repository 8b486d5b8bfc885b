#!/usr/bin/env bash
# Roundcube webmail with Dovecot and an SMTP sink that delivers nowhere.
source "$(dirname "$0")/../../first_tries/apps/lib.sh"
MAIL=$(realpath "$(dirname "$0")/roundcube_mail.py")

install_app() {
  # php-cgi satisfies the dependency on PHP that would otherwise bring in Apache.
  DEBCONF='roundcube-core roundcube/dbconfig-install boolean false' apt_install \
    php-cli php-cgi php-sqlite3 php-xml dovecot-imapd \
    roundcube-core roundcube-sqlite3 roundcube-skin-larry
}

start_app() {
  local imap smtp user group
  imap=$(free_port) smtp=$(free_port)
  mkdir -p config temp sink mail/Maildir/{cur,new,tmp}

  # Dovecot never reads mail as root. The chroot lets DIR sit inside a private folder.
  if ((EUID == 0)); then
    user=nobody group=nogroup
    chown -R "$user:$group" mail
    printf 'mail_chroot = %s\nmail_home = /\nmail_temp_dir = /\n' "$DIR/mail"
  else
    user=$(id -un) group=$(id -gn)
    printf 'default_%s = %s\n' internal_user "$user" login_user "$user" internal_group "$group"
    printf 'service %s {\n  chroot =\n}\n' anvil imap-login
    echo "mail_home = $DIR/mail"
  fi >dovecot.conf
  cat >>dovecot.conf <<CONF
base_dir = $DIR/run
state_dir = $DIR/run
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
ssl = no
mail_location = maildir:~/Maildir
mail_uid = $user
mail_gid = $group
first_valid_uid = 1
passdb {
  driver = static
  args = password=$PASSWORD
}
service imap-login {
  inet_listener imap {
    port = $imap
  }
}
CONF

  cat >config/config.inc.php <<CONF
<?php
\$config = array_merge(\$config ?? [], [
  'db_dsnw' => 'sqlite:///$DIR/roundcube.db?mode=0600',
  'imap_host' => '127.0.0.1:$imap',
  'smtp_host' => '127.0.0.1:$smtp', 'smtp_user' => '', 'smtp_pass' => '',
  'des_key' => 'for-local-tests-only-123',
  'skin' => 'elastic', 'language' => 'en_US', 'plugins' => [],
  'create_default_folders' => true, 'enable_spellcheck' => false,
  'temp_dir' => '$DIR/temp', 'log_dir' => '$DIR',
]);
CONF
  ln -s /etc/roundcube/{defaults.inc.php,mimetypes.php} config/

  spawn dovecot /usr/sbin/dovecot -F -c "$DIR/dovecot.conf"
  spawn smtp python3 "$MAIL" sink "$DIR" "$smtp"
  spawn php env ROUNDCUBE_CONFIG_DIR="$DIR/config" PHP_CLI_SERVER_WORKERS=4 \
    php -d opcache.revalidate_freq=0 -S "127.0.0.1:$PORT" -t /var/lib/roundcube/public_html
  wait_until listening "$imap"
  wait_until listening "$smtp"
  wait_until http_ok "$URL"
}

change_app() {
  [[ $1 == skin ]] || die "no such change: $1"
  sed -i "s/'skin' => 'elastic'/'skin' => 'larry', 'skins_allowed' => ['larry']/" config/config.inc.php
}

truth_app() { python3 "$MAIL" truth "$DIR"; }

main "$@"
