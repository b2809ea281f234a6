import type { Notification } from '../../core/api/hooks.js';
import type { Milestone } from '../../core/release/milestones.js';

const MAX_MESSAGE_LENGTH = 2000;

/** What a notification says, whatever its format. */
export interface NotificationContent extends Milestone {
  namespace: string;
  rollout: string;
  time: string;
}

function title({ namespace, rollout, revision, event }: NotificationContent): string {
  return `${event}: ${namespace}/${rollout}${revision ? `, revision ${revision}` : ''}`;
}

/** Slack reads `<…>` as a link or a mention. Compatible servers also act on a bare `@channel`. */
function slack(content: NotificationContent): object {
  const text = `${title(content)}\n${content.message}`
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('@', '@\u200b');
  return { text, mrkdwn: false, unfurl_links: false };
}

/** A TextRun, unlike a TextBlock, is not read as Markdown. */
function teams(content: NotificationContent): object {
  const line = (text: string, weight: string): object => ({
    type: 'RichTextBlock',
    inlines: [{ type: 'TextRun', text, weight }],
  });
  const body = [line(title(content), 'Bolder'), line(content.message, 'Default')];
  const card = { type: 'AdaptiveCard', version: '1.2', body };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content: card }] };
}

const FORMATS: Record<NonNullable<Notification['format']>, (content: NotificationContent) => object> = {
  JSON: (content) => ({ version: 1, ...content }),
  Slack: slack,
  Teams: teams,
};

export function notificationBody({ format = 'JSON' }: Notification, content: NotificationContent): object {
  return FORMATS[format]({ ...content, message: content.message.slice(0, MAX_MESSAGE_LENGTH) });
}
