#!/usr/bin/env bash
# django-oscar's dashboard, in Spanish, for a shop with products and orders.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/oscar-4.2.1
SEEDED=$VENV/seeded-$(cat "$HERE"/oscar_seed/*.py | cksum | cut -d' ' -f1).db

prepare() {
  cp "$HERE"/oscar_seed/*.py .
  export PYTHONPATH=$PWD DJANGO_SETTINGS_MODULE=settings PASSWORD
}

install_app() {
  venv_install "$VENV" "django-oscar[sorl-thumbnail]==4.2.1" django==5.2.20 django-treebeard==7.1.0
  [[ -e $SEEDED ]] || (
    cd "$(mktemp -d "$VENV/seeding-XXXX")"
    prepare
    "$VENV/bin/django-admin" migrate -v 0
    "$VENV/bin/django-admin" shell -v 0 -c "import seed"
    mv shop.db "$SEEDED"
    rm -r "$PWD"
  )
}

start_app() {
  prepare
  cp "$SEEDED" shop.db
  # Oscar asks a CDN for jQuery before it falls back on its own copy. This shop goes straight to the copy.
  mkdir -p templates/oscar
  cat >templates/oscar/base.html <<'HTML'
{% extends "oscar/base.html" %}
{% block cdn_scripts %}<script src="/static/oscar/js/jquery/jquery.min.js"></script>{% endblock %}
HTML
  spawn oscar "$VENV/bin/django-admin" runserver --noreload --insecure "127.0.0.1:$PORT"
  wait_until http_ok "${URL}dashboard/login/"
}

truth_app() {
  sql_json "$DIR/shop.db" \
    "products=SELECT title, upc, description, structure, is_public, is_discountable, k.name type
       FROM catalogue_product p LEFT JOIN catalogue_productclass k ON k.id = product_class_id" \
    "categories=SELECT name, depth, is_public FROM catalogue_category" \
    "placements=SELECT title, c.name category FROM catalogue_productcategory
       JOIN catalogue_product p ON p.id = product_id JOIN catalogue_category c ON c.id = category_id" \
    "stock=SELECT title, r.name partner, partner_sku sku, price_currency currency, printf('%.2f', price) price,
       num_in_stock units, low_stock_threshold threshold FROM partner_stockrecord
       JOIN catalogue_product p ON p.id = product_id JOIN partner_partner r ON r.id = partner_id" \
    "orders=SELECT number, status, printf('%.2f', total_incl_tax) total, email
       FROM order_order JOIN auth_user u ON u.id = user_id" \
    "lines=SELECT number, title, quantity, l.status FROM order_line l JOIN order_order o ON o.id = order_id" \
    "changes=SELECT number, old_status, new_status FROM order_orderstatuschange JOIN order_order o ON o.id = order_id" \
    "notes=SELECT number, message FROM order_ordernote JOIN order_order o ON o.id = order_id WHERE note_type != 'System'" \
    "customers=SELECT email, first_name, last_name, is_active, is_staff FROM auth_user"
}

main "$@"
