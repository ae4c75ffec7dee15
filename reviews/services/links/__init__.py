"""Link Jira tickets and Sentry errors to reviews, and send links back to those services.

Pages never call a service directly. They queue a `Delivery`, and `deliver` runs its handler in
`tickets` or `incidents`, so start there. `mentions` finds ticket keys during a sync, and `asking`
applies access rules to "Were we warned?".
"""
