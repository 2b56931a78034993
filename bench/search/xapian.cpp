// The other side of the comparison, set up as Xapian's own guide advises: English stemming, positions, a title field.
//   xapian index DB -            reads "url TAB title TAB headings TAB text" lines; prints CPU seconds
//   xapian search DB STOP_WORDS  reads one query a line; prints "ranking CPU ms TAB whole CPU ms TAB url..." for each
//   xapian rank DB STOP_WORDS    the same, without making snippets
// Every word of a query is required. In a question, which ends in "?", any word will do and stop words are dropped.
#include <ctime>
#include <iostream>
#include <sstream>
#include <xapian.h>

static double millisecondsSince(std::clock_t start) {
  return 1000.0 * (std::clock() - start) / CLOCKS_PER_SEC;
}

static void indexPages(const char *path) {
  Xapian::WritableDatabase database(path, Xapian::DB_CREATE_OR_OVERWRITE);
  Xapian::TermGenerator terms;
  terms.set_stemmer(Xapian::Stem("en"));
  for (std::string line, url, title, headings, text; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    for (auto field : {&url, &title, &headings, &text}) std::getline(fields, *field, '\t');
    Xapian::Document page;
    terms.set_document(page);
    terms.index_text(title, 1, "S");
    terms.increase_termpos();
    terms.index_text(title, 5);
    terms.increase_termpos();
    terms.index_text(text);
    // The text holds the headings, so this makes them count twice.
    terms.index_text_without_positions(headings);
    page.set_data(url + '\n' + title + '\n' + text);
    page.add_boolean_term("Q" + url);
    database.replace_document("Q" + url, page);
  }
  database.commit();
  std::cout << double(std::clock()) / CLOCKS_PER_SEC << std::endl;
}

static void answerQueries(const char *path, bool withSnippets, std::istringstream stopWords) {
  Xapian::Database database(path);
  Xapian::Stem stemmer("en");
  Xapian::QueryParser parser;
  parser.set_stemmer(stemmer);
  Xapian::SimpleStopper stopper;
  for (std::string word; stopWords >> word;) stopper.add(word);
  for (std::string query; std::getline(std::cin, query);) {
    auto start = std::clock();
    bool isQuestion = query.back() == '?';
    parser.set_default_op(isQuestion ? Xapian::Query::OP_OR : Xapian::Query::OP_AND);
    parser.set_stopper(isQuestion ? &stopper : nullptr);
    Xapian::Enquire enquire(database);
    enquire.set_query(parser.parse_query(query));
    Xapian::MSet best = enquire.get_mset(0, 10);
    double ranking = millisecondsSince(start);
    std::string urls;
    for (auto hit = best.begin(); hit != best.end(); ++hit) {
      std::string data = hit.get_document().get_data();
      urls += '\t' + data.substr(0, data.find('\n'));
      if (withSnippets) best.snippet(data.substr(data.rfind('\n') + 1), 200, stemmer);
    }
    std::cout << ranking << '\t' << millisecondsSince(start) << urls << std::endl;
  }
}

int main(int count, char **arguments) {
  if (count != 4) return 2;
  std::ios::sync_with_stdio(false);
  if (std::string(arguments[1]) == "index") indexPages(arguments[2]);
  else answerQueries(arguments[2], std::string(arguments[1]) == "search", std::istringstream(arguments[3]));
}
