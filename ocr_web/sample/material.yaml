# What the sample is generated from. material.py explains each key.
- name: sample-shop
  requests: 96
  files: [cart/totals.py, cart/coupons.py, payments/charge.py, payments/refunds.py, api/orders.py, api/search.py, jobs/invoices.py]
  verbs: [Add, Export, Import, Preview, Cancel, Schedule, Split, Archive]
  subjects: [gift cards, partial refunds, saved carts, back orders, tax invoices, subscriptions, store credit, wish lists, bundles, returns, pre orders, loyalty points]
  description: Part of the work on {subject}. I tried it on staging with a real order.
  approval: Looks good to me.
  thanks: ["Fixed, thanks.", "Good catch, done.", "Done in the next commit."]
  unclear: Let us talk about this one on Thursday.
  note: Amounts are whole cents everywhere. Read `payments/charge.py` before you touch a retry.
  filler:
    - region = regions.of(customer)
    - locale = customer.preferences.locale
    - carrier = shipping.cheapest(order)
    - metrics.count("orders.seen")
    - deadline = calendar.next_working_day()
    - currency = currencies.default_for(customer)
    - history.append(order.reference)
    - channel = order.sales_channel
    - address = customer.delivery_address
    - flags = features.enabled_for(customer)
    - tier = loyalty.tier_of(customer)
    - depot = depots.nearest(customer)
    - weight = parcels.weigh(order)
    - vat = tax.rate_for(customer)
    - events.publish("order.touched", order.reference)
    - inbox = notifications.inbox_of(customer)
    - campaign = marketing.current_campaign()
    - fraud.observe(customer)
    - tracker = analytics.session_of(customer)
    - terms = billing.terms_for(customer)
    - audit.remember(order.reference)
    - window = delivery.next_window()
    - basket = baskets.latest_of(customer)
    - seller = sellers.of(order)
  first_files:
    CONTRIBUTING.md: |
      # Contributing

      ## Code

      - Always keep money in whole cents, because floats lose cents when they are summed.
      - Never build SQL from strings. Pass every value as a query parameter.
      - Every call to another service must have a timeout.

      ## Tests

      - Run `make test` before you open a pull request.
      - Add a test for each bug that you fix.
    payments/AGENTS.md: |
      # Payments

      - Always pass the order's ID as the idempotency key when you call the gateway.
      - Never log a card number.
    .github/CODEOWNERS: |
      * @sample-dev-1
      /payments/ @sample-dev-2
    .pr_agent.toml: |
      [ignore]
      glob = ["vendor/**"]
  later_files:
    .pr_agent.toml: |
      [ignore]
      glob = ["vendor/**"]

      [pr_code_suggestions]
      extra_instructions = "Do not comment on naming or formatting."
  remarks:
    - says: The query is built from user input, which allows SQL injection. Pass `customer` as a parameter.
      bot_says: Use a parameterised query to prevent SQL injection through `customer`.
      person_says: Never build SQL with an f-string. Pass `customer` as a query parameter.
      code: rows = db.execute(f"SELECT * FROM orders WHERE customer = '{customer}'")
      fix: rows = db.execute("SELECT * FROM orders WHERE customer = %s", [customer])
      kind: [security, critical]
      taken: 1
      folder: api/
      often: 5
    - says: The order is loaded by its ID alone, so any customer can read it. Check who owns it.
      bot_says: Verify that the order belongs to `customer` before returning it.
      code: found = Order.get(order.id)
      fix: found = Order.get(order.id, owner=customer)
      kind: [security, high]
      taken: 0.9
      folder: api/
      often: 5
    - says: "`find_coupon` returns None for an expired code, so reading `percent` raises AttributeError. Check for None first."
      bot_says: Guard against `find_coupon` returning None before reading `percent`.
      code: discount = find_coupon(order.code).percent
      fix: discount = coupon.percent if (coupon := find_coupon(order.code)) else 0
      kind: [null-safety, critical]
      taken: 0.7
      crashes: "AttributeError: 'NoneType' object has no attribute 'percent'"
      folder: cart/
      often: 8
    - says: Two checkouts can read the same stock and both succeed, a race condition. Decrement it in one statement.
      bot_says: Decrement the stock atomically to avoid a race between two checkouts.
      code: item.stock = load_stock(item.id) - order.quantity
      fix: decrement_stock(item.id, by=order.quantity)
      kind: [concurrency, high]
      taken: 0.85
      often: 3
    - says: A float loses cents when totals are summed, so the result is wrong. Keep the amount in whole cents.
      bot_says: Sum whole cents instead of floats, which introduce rounding errors.
      person_says: Always keep amounts in whole cents. A float loses cents when it is summed.
      code: total = sum(float(line.price) for line in order.lines)
      fix: total = sum(line.cents for line in order.lines)
      kind: [bug, high]
      taken: 0.9
      often: 4
    - says: "`datetime.now()` has no time zone, so the expiry is wrong for customers abroad. Use an aware time."
      bot_says: Use a timezone-aware timestamp for the expiry.
      person_says: Always use a timezone-aware timestamp for the expiry.
      code: expires = datetime.now() + LIFETIME
      fix: expires = timezone.now() + LIFETIME
      kind: [bug, medium]
      taken: 0.85
      often: 4
    - says: This request has no timeout, so a slow warehouse hangs the worker. Add a timeout and handle the error.
      bot_says: Add a timeout to the warehouse call, and check the response status.
      person_says: Always add a timeout to the warehouse call, and check the response status.
      code: answer = http.post(WAREHOUSE, json=order.payload)
      fix: answer = http.post(WAREHOUSE, json=order.payload, timeout=5).raise_for_status()
      kind: [error-handling, medium]
      taken: 0.8
      often: 5
    - says: Every exception from the mailer is swallowed, so a lost receipt goes unnoticed. Log the failure.
      bot_says: Log mailer failures instead of ignoring them silently.
      code: mailer.send(customer, on_error=ignore)
      fix: mailer.send(customer, on_error=log_failure)
      kind: [error-handling, medium]
      taken: 0.75
      often: 3
    - says: This runs one query for each line, an N+1 that is slow on large orders. Load the products together.
      bot_says: Load the products in one batch to avoid N+1 queries.
      code: products = [Product.get(line.sku) for line in order.lines]
      fix: products = Product.get_many(line.sku for line in order.lines)
      kind: [performance, medium]
      taken: 0.3
      refusal: Won't fix. An order has at most twenty lines and products are cached, so batching would gain nothing.
      decision: Small orders may load their products one by one
      often: 3
    - says: A retry here could charge the card twice. Consider removing the retry.
      bot_says: Remove the retry around the charge, since the card could be charged twice.
      code: receipt = retry(gateway.charge, order, key=order.id)
      fix: receipt = gateway.charge(order)
      kind: [bug, high]
      taken: 0
      refusal: False positive. The gateway is idempotent on the order key, so a retried charge returns the first receipt.
      decision: Charges are retried, because the gateway is idempotent
      folder: payments/
      often: 7
    - says: No test covers an empty order. Add a test for that case.
      bot_says: Handle and test an order with no lines.
      code: first_line = order.lines[0]
      fix: first_line = next(iter(order.lines), None)
      kind: [tests, medium]
      taken: 0.6
      often: 3
    - says: Consider renaming `qty` to something more descriptive, for readability.
      bot_says: Rename `qty` for clarity
      code: qty = max(1, order.quantity)
      fix: quantity = max(1, order.quantity)
      kind: [style, low]
      taken: 0.08
      often: 7
    - says: "Nit: prefer an f-string here, to match the formatting of the other strings."
      bot_says: Use an f-string instead of concatenation
      code: label = 'order ' + order.code
      fix: label = f"order {order.code}"
      kind: [style, low]
      taken: 0.05
      often: 8
    - says: "Nit: this line has inconsistent spacing. Reformat it."
      bot_says: Add spaces around the operators
      code: due=order.placed+GRACE
      fix: due = order.placed + GRACE_PERIOD
      kind: [style, low]
      taken: 0.03
      often: 6
    - says: "Nit: comparing with True is redundant."
      bot_says: Drop the comparison with `True`
      code: is_gift = order.wrapped == True
      fix: is_gift = bool(order.wrapped)
      kind: [style, low]
      taken: 0.05
      often: 5
    - says: Consider adding a comment that documents what `describe` returns.
      bot_says: Document what `describe` returns
      code: summary = describe(order, customer)
      fix: summary = describe(order, customer, style="one line for the receipt")
      kind: [documentation, low]
      taken: 0.03
      often: 7
    - says: Consider extracting 86400 into a named constant.
      bot_says: Extract the magic number into a constant
      code: ttl = 86400
      fix: ttl = SECONDS_IN_A_DAY
      kind: [maintainability, low]
      taken: 0.08
      often: 5
- name: sample-wallet
  requests: 40
  files: [ledger/transfer.py, ledger/balance.py, gateway/notify.py, gateway/sign.py]
  verbs: [新增, 导出, 核对, 撤销, 查询, 归档]
  subjects: [红包, 批量转账, 对账单, 提现记录, 充值订单, 退款单, 优惠券]
  in_code:
    {新增: add, 导出: export, 核对: check, 撤销: revoke, 查询: query, 归档: archive, 红包: red packets, 批量转账: batch transfers,
     对账单: statements, 提现记录: withdrawals, 充值订单: top ups, 退款单: refunds, 优惠券: vouchers}
  description: "{subject}相关的改动，已在测试环境验证。"
  approval: 没有问题，可以合并。
  thanks: [已修复，谢谢。, 好的，已修改。]
  unclear: 周四开会再讨论。
  note: 余额只能通过 `ledger` 修改，金额一律以分为单位。
  filler:
    - channel = order.payment_channel
    - limits = risk.limits_for(customer)
    - metrics.count("wallet.seen")
    - region = regions.of(customer)
    - serial = serials.next_for(order)
    - tier = members.tier_of(customer)
    - quota = quotas.left_for(customer)
    - events.publish("wallet.touched", order.reference)
    - device = devices.last_used_by(customer)
    - window = clearing.next_window()
    - merchant = merchants.of(order)
    - history.append(order.reference)
  first_files:
    CONTRIBUTING.md: |
      # 贡献指南

      ## 代码规范

      - 金额必须以分为单位，禁止使用浮点数。
      - 修改余额时必须加锁，并且只能通过 `ledger` 完成。
      - 不要在日志里打印完整的银行卡号。
  remarks:
    - says: 异常时 Redis 连接没有释放，存在连接泄漏风险，建议使用连接池管理。
      bot_says: 从连接池获取 Redis 连接，避免异常时连接泄漏。
      code: cache = redis.connect(settings.REDIS_URL)
      fix: cache = pool.borrow(release_with=order)
      kind: [bug, high]
      taken: 0.9
      often: 5
    - says: 并发转账会读到同一个余额，存在竞态条件，需要加锁。
      bot_says: 扣减余额时加锁，避免并发转账产生竞态。
      person_says: 修改余额必须加锁，否则并发转账会算错。
      code: account.balance = load_balance(account.id) - order.cents
      fix: debit_with_lock(account.id, order.cents)
      kind: [concurrency, critical]
      taken: 0.9
      folder: ledger/
      often: 8
    - says: 日志里打印了完整的银行卡号，会泄露敏感信息，有安全风险。
      bot_says: 打印银行卡号前先脱敏，避免泄露敏感信息。
      code: log.info("card %s", customer.card_number)
      fix: log.info("card %s", masked(customer.card_number))
      kind: [security, high]
      taken: 1
      often: 4
    - says: 回调可能重复到达，这里会重复入账。
      bot_says: 入账前先判断回调是否重复，避免重复入账。
      code: ledger.record(order.notice_id, order.cents)
      fix: ledger.record_once(order.notice_id, order.cents)
      kind: [bug, medium]
      taken: 0
      refusal: 误报。流水表对通知编号有唯一索引，重复的回调不会再次入账。
      decision: 回调靠唯一索引去重，不再额外判断
      folder: gateway/
      often: 7
    - says: 建议优化变量命名，提高可读性。
      bot_says: 把 `amt` 改成更清晰的名字
      code: amt = order.cents // 100
      fix: whole_yuan = order.cents // 100
      kind: [style, low]
      taken: 0.1
      often: 12
