import type { Notification } from '../../core/api/hooks.js';
import type { Milestone } from '../../core/release/milestones.js';

const MAX_MESSAGE_LENGTH = 2000;

export interface News extends Milestone {
  namespace: string;
  rollout: string;
  time: string;
}

function title({ namespace, rollout, revision, event }: News): string {
  return `${event}: ${namespace}/${rollout}${revision ? `, revision ${revision}` : ''}`;
}

/** Slack reads `<…>` as a link or a mention. Its imitators also act on a bare `@channel`. */
function slack(news: News): object {
  const text = `${title(news)}\n${news.message}`
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('@', '@\u200b');
  return { text, mrkdwn: false, unfurl_links: false };
}

/** A TextRun, unlike a TextBlock, is not read as Markdown. */
function teams(news: News): object {
  const line = (text: string, weight: string): object => ({
    type: 'RichTextBlock',
    inlines: [{ type: 'TextRun', text, weight }],
  });
  const body = [line(title(news), 'Bolder'), line(news.message, 'Default')];
  const content = { type: 'AdaptiveCard', version: '1.2', body };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}

const FORMATS: Record<NonNullable<Notification['format']>, (news: News) => object> = {
  JSON: (news) => ({ version: 1, ...news }),
  Slack: slack,
  Teams: teams,
};

export function notificationBody({ format = 'JSON' }: Notification, news: News): object {
  return FORMATS[format]({ ...news, message: news.message.slice(0, MAX_MESSAGE_LENGTH) });
}
