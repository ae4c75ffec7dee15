"""The pull-request bot: it reviews each change under the policy, and hears the answers."""
